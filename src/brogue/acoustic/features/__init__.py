"""Front ends: samples in, one row of features every 10 ms out."""
