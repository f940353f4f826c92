"""The choices that the commands offer. Apart, so that `--help` imports nothing heavy."""

TABLES = ("holding", "input", "coil", "discrete")
NUMBER_FORMATS = {  # as `struct` spells them
    "uint16": "H",
    "int16": "h",
    "uint32": "I",
    "int32": "i",
    "float32": "f",
    "uint64": "Q",
    "int64": "q",
    "float64": "d",
}
