"""The step declarations. Each `call` names a function in the runtime package."""
