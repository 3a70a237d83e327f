# Below which density does a sparse matmul beat the dense matmul? 4096 x 4096 weights on one Bow,
# by block size, and by the type in which both keep their partial sums.
op: sparse
machine: ipu-bow
m: 4096
k: 4096
n: 1024
density: [0.0078125, 0.015625, 0.03125, 0.046875, 0.0625, 0.09375, 0.125, 0.1875, 0.25, 0.375, 0.5, 0.75, 1]
block: [1, 4, 8, 16]
partials_type: [float, half]
