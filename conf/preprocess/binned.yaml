# Up to ten equal-width bins, as ordinal codes
mode: binned
