"""The components that kinds share: data models, sampling, steps, mistakes and messages."""
