"""What runs on the Pi. Never imports training or TensorFlow."""
