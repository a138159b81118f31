"""The OpenQASM reader. Versions 2 and 3 are parsed into the reference AST and share one interpreter."""
