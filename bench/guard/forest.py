"""scikit-learn's Isolation Forest, for filter.ts: sets of vectors in, outlier flags out."""

import json
import sys

import numpy as np
from sklearn.ensemble import IsolationForest

# One stream for all sets, so that their errors are independent.
forest = IsolationForest(contamination=0.33, random_state=np.random.RandomState(int(sys.argv[1])))
print(json.dumps([(forest.fit_predict(points) == -1).tolist() for points in json.load(sys.stdin)]))
