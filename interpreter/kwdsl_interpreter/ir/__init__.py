"""The compiled program: frozen data that the compiler builds and everything else reads."""
