"""The code that runs in an SDK's interpreter, which may be any Python from 3.11 to 3.15.

That interpreter may not have QCross installed, so `__main__` loads this package by path. It imports only the standard
library and NumPy.
"""
