"""The scikit-learn-style classes. Each checks its input and parameters, then calls the engine."""
