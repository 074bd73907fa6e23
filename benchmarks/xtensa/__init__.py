"""The portable kernels on Xtensa, the instruction set of the ESP32-S3."""
