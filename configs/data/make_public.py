"""Write wisconsin.csv and digits.csv: out-of-fold predictions on two datasets that scikit-learn ships."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

HERE = Path(__file__).parent


def out_of_fold_probabilities(features, truth):
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    return cross_val_predict(model, features, truth, cv=folds, method="predict_proba")


def wisconsin():
    data = load_breast_cancer(as_frame=True)
    malignant = data.target_names[data.target] == "malignant"
    table = pd.DataFrame(
        {"diagnosis": np.where(malignant, "malignant", "benign"), "mean_radius": data.data["mean radius"]}
    )
    for prefix, columns in {"": data.data.columns, "simple_": ["mean radius", "mean texture"]}.items():
        probability = out_of_fold_probabilities(data.data[columns], malignant)[:, 1].round(6)
        table[f"{prefix}prediction"] = np.where(probability >= 0.5, "malignant", "benign")
        table[f"{prefix}p_malignant"] = probability
    return table


def digits():
    data = load_digits()
    top_of_image = data.images[:, :3].reshape(len(data.target), -1)
    probabilities = out_of_fold_probabilities(top_of_image, data.target).round(5)
    return pd.DataFrame(
        {"digit": data.target, "prediction": probabilities.argmax(axis=1)}
        | {f"p_{digit}": probabilities[:, digit] for digit in range(10)}
    )


if __name__ == "__main__":
    wisconsin().to_csv(HERE / "wisconsin.csv", index=False, float_format="%g")
    digits().to_csv(HERE / "digits.csv", index=False, float_format="%g")
