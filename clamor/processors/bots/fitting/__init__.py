"""Fits the models. Only `clamor train` imports this, and with it scikit-learn."""
