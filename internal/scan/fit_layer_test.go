package scan

import (
	"math"
	"math/rand/v2"
)

// parameters are weights with their gradient, and its running averages for AdamW.
type parameters struct{ values, gradient, mean, square []float32 }

func parametersOf(values []float32) *parameters {
	n := len(values)
	return &parameters{values, make([]float32, n), make([]float32, n), make([]float32, n)}
}

func (p *parameters) step(rate float32, steps int) {
	const decay = 0.05
	unbias := float32(math.Sqrt(1-math.Pow(0.999, float64(steps))) / (1 - math.Pow(0.9, float64(steps))))
	for i, g := range p.gradient {
		p.mean[i] += 0.1 * (g - p.mean[i])
		p.square[i] += 0.001 * (g*g - p.square[i])
		p.values[i] += rate * (unbias*p.mean[i]/float32(math.Sqrt(float64(p.square[i]))+1e-6) - decay*p.values[i])
	}
	clear(p.gradient)
}

// A learningLayer is a layer with what it takes to change it.
type learningLayer struct {
	layer
	weights, biases *parameters
}

func newLayer(random *rand.Rand, outputs, inputs int) learningLayer {
	l := layer{make([]float32, outputs*inputs), make([]float32, outputs)}
	for i := range l.Weights {
		l.Weights[i] = (2*random.Float32() - 1) / float32(math.Sqrt(float64(inputs)))
	}
	return learningLayer{l, parametersOf(l.Weights), parametersOf(l.Biases)}
}

// pull asks for an output to rise by so much, and adds to toInputs what that asks of them.
func (l *learningLayer) pull(row int, rise float32, inputs, toInputs []float32) {
	weights, gradient := l.Weights[row*len(inputs):], l.weights.gradient[row*len(inputs):]
	l.biases.gradient[row] += rise
	for i, x := range inputs {
		gradient[i] += rise * x
		toInputs[i] += rise * weights[i]
	}
}
