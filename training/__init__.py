"""Makes the models. Only this package may import TensorFlow."""
