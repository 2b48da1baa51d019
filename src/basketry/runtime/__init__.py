"""What compiled and threaded work stands on: compiling, the cache, threads, memory and arrays."""
