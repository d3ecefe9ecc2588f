"""Times SPAMS and scikit-learn on one problem, from raw x and y to the path.

Usage: peers.py FILE ROWS COLUMNS MAX_STEPS LAMBDA
FILE holds x by columns and then y, as doubles. Prints a line for each peer:
its name, its median seconds, and the lasso objective of its path at LAMBDA.
"""

import statistics
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
import spams
from sklearn.linear_model import lars_path

Array = np.ndarray
Solver = Callable[[Array, Array, int], Array]


def standardize(x: Array, y: Array) -> tuple[Array, Array]:
    z = x - x.mean(axis=0)
    z /= np.sqrt(np.einsum("ij,ij->j", z, z))
    return z, y - y.mean()


def scikit_learn(x: Array, y: Array, max_steps: int) -> Array:
    z, y = standardize(x, y)
    gram = z.T @ z if len(y) > z.shape[1] else None
    return lars_path(
        z, y, Gram=gram, method="lasso", max_iter=max_steps, copy_X=False, copy_Gram=False
    )[2]


def spams_lasso(x: Array, y: Array, max_steps: int) -> Array:
    z, y = standardize(x, y)
    column = np.asfortranarray(y[:, None])
    if len(y) > z.shape[1]:
        inputs = {"Q": (z.T @ z).T, "q": np.asfortranarray(z.T @ column)}
    else:
        inputs = {"D": z}
    length = min(max_steps, 3 * min(z.shape))
    return spams.lasso(
        column, **inputs, lambda1=0.0, numThreads=1, return_reg_path=True, max_length_path=length
    )[1]


def median_seconds(solver: Solver, x: Array, y: Array, max_steps: int) -> tuple[float, Array]:
    # SPAMS leaks its path on every call, so the number of calls is capped.
    times: list[float] = []
    while (len(times) < 3 and sum(times) < 2) or (sum(times) < 0.5 and len(times) < 100):
        start = time.perf_counter()
        path = solver(x, y, max_steps)
        times.append(time.perf_counter() - start)
    return statistics.median(times), path


def objective(path: Array, x: Array, y: Array, penalty: float) -> float:
    z, y = standardize(x, y)
    residuals = y[:, None] - z @ path
    knots = np.abs(z.T @ residuals).max(axis=0)
    k = int(np.argmax(knots <= penalty))
    share = (penalty - knots[k]) / (knots[k - 1] - knots[k])
    b = share * path[:, k - 1] + (1 - share) * path[:, k]
    return float(((y - z @ b) ** 2).sum() / 2 + penalty * np.abs(b).sum())


def main() -> None:
    warnings.simplefilter("ignore")
    rows, columns, max_steps = map(int, sys.argv[2:5])
    values = np.fromfile(sys.argv[1])
    x, y = values[:-rows].reshape((rows, columns), order="F"), values[-rows:]
    for name, solver in [("scikit-learn", scikit_learn), ("SPAMS", spams_lasso)]:
        seconds, path = median_seconds(solver, x, y, max_steps)
        print(name, seconds, objective(path, x, y, float(sys.argv[5])))


main()
