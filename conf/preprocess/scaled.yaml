# Zero mean and unit variance
mode: scaled
