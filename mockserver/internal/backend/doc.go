// Package backend holds the fake text, image and speech models. Each answer
// is a pure function of its request. Nothing here rounds a float more than
// once, so answers are the same on every platform.
package backend
