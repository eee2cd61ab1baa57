"""What runs on the Pi. Never imports training or TensorFlow."""

__version__ = "0.1.0"
