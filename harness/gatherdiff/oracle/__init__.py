"""What a program must give: shape, dtype, values and gradients, in NumPy alone."""
