"""The parts of the server that last as long as it does, and know no HTTP."""
