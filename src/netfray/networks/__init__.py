"""The Network type, file formats, generators, and structural and spectral metrics."""
