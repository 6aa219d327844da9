"""Synthetic populations whose figures are known, and samples from them."""

from collections import defaultdict

import numpy as np

from reportgen.compute.counts.costs import expected_costs
from reportgen.compute.counts.evaluate import evaluate
from reportgen.compute.tally import Cells, Settings

COSTS = (10.0, 1.0)


def two_classes(prevalence, recall, specificity):
    rows = [[specificity, 1 - specificity], [1 - recall, recall]]
    return np.array(rows) * [[1 - prevalence], [prevalence]]


def many_classes(classes, accuracy, skew=0.0):
    """Shares fall as rank ** -skew. Recalls vary around `accuracy`; errors mostly go to the next class."""
    shares = np.arange(1.0, classes + 1) ** -skew
    shares /= shares.sum()
    recalls = accuracy + min(accuracy, 1 - accuracy) * 0.8 * np.cos(np.arange(classes) * 2.4)
    errors = 0.5 * shares + 0.5 * np.roll(np.eye(classes), 1, axis=1)
    np.fill_diagonal(errors, 0)
    errors *= ((1 - recalls) / errors.sum(1))[:, None]
    return (errors + np.diag(recalls)) * shares[:, None]


def guessing(shares, answers):
    return np.outer(shares, answers) / sum(shares) / sum(answers)


def settings_for(population):
    classes = len(population)
    return Settings(tuple(map(str, range(classes))), 1 if classes == 2 else None, costs=COSTS)


def truths(population):
    """The population's figures. A macro average is left by class, as it covers those in the sample."""
    hits, support, answers = np.diag(population), population.sum(1), population.sum(0)
    excess = hits.sum() - support @ answers
    figures = {
        "accuracy": hits.sum(),
        "gain": hits.sum() - support,
        "mcc": excess / np.sqrt((1 - support @ support) * (1 - answers @ answers)),
        "kappa": excess / (1 - support @ answers),
        "balanced_accuracy": hits / support,
        "precision_macro": hits / answers,
        "f1_macro": 2 * hits / (support + answers),
    }
    figures |= {f"{name}_weighted": support @ figures[f"{name}_macro"] for name in ("precision", "f1")}
    if len(population) == 2:
        (tn, fp), (fn, tp) = population
        figures |= {"recall": tp / (tp + fn), "f1": figures["f1_macro"][1]}
        figures |= {"lr_pos": tp / (tp + fn) * (fp + tn) / fp, "cost": COSTS[0] * fn + COSTS[1] * fp}
    return figures


def independent(population, cases):
    """A sampler of independent cases."""
    edges = population.ravel().cumsum()

    def sample(random):
        drawn = np.searchsorted(edges, np.sort(random.random(cases)) * edges[-1])
        cell, count = np.unique(drawn, return_counts=True)
        return Cells(*np.divmod(cell, len(population)), count)

    return sample


def clustered(population, sizes, correlation, *, own_class=True):
    """A sampler of clusters with their own class (or mix of classes), and their own rates of answers."""
    shares = population.sum(1)
    concentration = population / shares[:, None] * (1 / correlation - 1)
    classes = len(population)

    def sample(random):
        if own_class:
            support = np.eye(classes, dtype=int)[random.choice(classes, len(sizes), p=shares)] * np.c_[sizes]
        else:
            support = random.multinomial(sizes, shares)
        rates = np.stack([random.dirichlet(row, len(sizes)) for row in concentration], axis=1)
        counts = random.multinomial(support, rates)
        cluster, actual, predicted = counts.nonzero()
        return Cells(actual, predicted, counts[counts > 0], cluster)

    return sample


def ignoring_clusters(sampler):
    def sample(random):
        cells = sampler(random)
        return Cells(cells.actual, cells.predicted, cells.count)

    return sample


def coverage(population, sampler, runs):
    """For each metric, the share of the samples that define it whose interval holds the truth."""
    random, settings, true = np.random.default_rng(1), settings_for(population), truths(population)
    held = defaultdict(list)
    for _ in range(runs):
        cells = sampler(random)
        evaluation, costs = evaluate(cells, settings), expected_costs(cells, settings)
        metrics = evaluation.metrics | {"gain": evaluation.baseline.gain, "cost": costs and costs.model}
        covered = {"gain": int(evaluation.baseline.class_)}
        for name, truth in true.items():
            if metrics[name].value is not None:
                value = truth[covered.get(name, np.unique(cells.actual))].mean() if truth.ndim else truth
                held[name].append(metrics[name].low <= value <= metrics[name].high)
    return {name: np.mean(results) for name, results in held.items() if len(results) >= runs / 4}


def verdict_rates(population, sampler, runs):
    random, settings = np.random.default_rng(1), settings_for(population)
    verdicts = [evaluate(sampler(random), settings).verdict for _ in range(runs)]
    return {
        answer: np.mean([answer in (verdict.skill, verdict.accuracy) for verdict in verdicts])
        for answer in ("shown", "inverted", "higher", "lower")
    }
