"""A Quil reader that follows the specification (github.com/quil-lang/quil). See docs/formats.md.

`lexer` and `parser` convert text to `syntax`, `lowering` converts that to a serialized Program, and `reader`
composes them. An SDK's importer builds `syntax` from the SDK's objects and calls `lowering` in the SDK's
interpreter. So `lowering` and its dependencies must run on Python 3.11, and import only NumPy, each other,
`qcross.errors` and `qcross.limits`.
"""
