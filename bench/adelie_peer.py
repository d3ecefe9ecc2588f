"""Times adelie's lasso path at its default tolerances, on given values of glmnet's lambda.

Usage: adelie_peer.py FILE ROWS COLUMNS FAMILY
FILE holds x by columns, then y, then the lambdas, as doubles. Prints the least seconds.
"""

import sys
import time

import adelie
import numpy as np


def seconds(x: np.ndarray, y: np.ndarray, family: str, lambdas: np.ndarray) -> float:
    start = time.perf_counter()
    z = x - x.mean(axis=0)
    z /= np.maximum(np.sqrt(np.einsum("ij,ij->j", z, z) / len(y)), 1e-300)
    glm = getattr(adelie.glm, family)(y)
    adelie.grpnet(z, glm, lmda_path=lambdas, early_exit=False, n_threads=1, progress_bar=False)
    return time.perf_counter() - start


def main() -> None:
    rows, columns = map(int, sys.argv[2:4])
    values, cells = np.fromfile(sys.argv[1]), rows * columns
    x, y = values[:cells].reshape((rows, columns), order="F"), values[cells : cells + rows]
    times: list[float] = []
    while len(times) < 5 and sum(times) < 0.3:
        times.append(seconds(x, y, sys.argv[4], values[cells + rows :]))
    print(min(times))


main()
