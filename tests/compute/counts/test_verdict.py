import numpy as np
import pytest
from pytest import approx
from scipy import stats
from support.count_tables import binary, cells_from, evaluated, random_tables

from reportgen.compute.counts.evaluate import evaluate
from reportgen.compute.inference.tails import beta_quantile, binomial_tails, fisher_tails
from reportgen.compute.tally import Settings


@pytest.mark.parametrize(
    ("counts", "skill", "accuracy"),
    [
        ((1, 1, 8, 90), "not_shown", "not_distinguishable"),
        ((40, 246, 9, 726), "shown", "lower"),
        ((15, 2, 85, 9_898), "shown", "higher"),
        ((30, 30, 10, 930), "shown", "not_distinguishable"),
        ((5, 45, 45, 5), "inverted", "lower"),
        ((0, 0, 9, 91), "constant", "not_distinguishable"),
        ((9, 91, 0, 0), "constant", "lower"),
        ((0, 0, 0, 3), "not_assessable", "not_distinguishable"),
        ((9 * 10**9, 10**9, 10**9, 9 * 10**9), "shown", "higher"),
    ],
)
def test_verdicts(counts, skill, accuracy):
    verdict = evaluated(binary(*counts)).verdict
    assert (verdict.skill, verdict.accuracy) == (skill, accuracy)


@pytest.mark.slow
def test_the_baseline_agrees_with_scipy():
    def at_least(wins, trials, rate=0.5):
        return stats.binom.sf(wins - 1, trials, rate)

    for matrix in random_tables(150):
        baseline, support, correct = evaluated(matrix).baseline, matrix.sum(1), matrix.trace()
        wins, losses = correct - matrix.diagonal(), support - matrix.diagonal()
        worse = at_least(losses, wins + losses)[support > 0]
        assert baseline.accuracy == approx(support.max() / support.sum())
        assert baseline.gain.value == approx((correct - support.max()) / support.sum())
        assert baseline.only_model_right - baseline.only_baseline_right == correct - support.max()
        assert baseline.p_better == approx(at_least(wins, wins + losses).max())
        assert baseline.p_worse == approx(min(1, worse.min() * len(worse)))
        assert baseline.p_binomial == approx(at_least(correct, support.sum(), baseline.accuracy))


@pytest.mark.parametrize(("positive", "majority"), [(0, "b"), (1, "a")])
def test_a_tie_goes_to_the_negative_class(positive, majority):
    assert evaluate(cells_from([[4, 1], [2, 3]]), Settings(("a", "b"), positive)).baseline.class_ == majority


def test_a_tie_among_more_classes_goes_to_the_first_declared():
    assert evaluated(np.diag([1, 5, 5])).baseline.class_ == "1"


def test_fisher_agrees_with_scipy():
    for matrix in random_tables(200, classes=(2,), most=3_000):
        expected = [stats.fisher_exact(matrix, alternative=side).pvalue for side in ("greater", "less")]
        assert fisher_tails(*matrix.ravel().tolist()) == approx(expected, rel=1e-8, abs=1e-280)


def test_large_tables_join_their_limiting_distributions_without_a_step():
    for size in (15_900_000, 16_100_000):  # on each side of the switch to the normal curve
        assert fisher_tails(size + 15_680, size, size, size)[0] == approx(0.025, abs=5e-4)
    assert fisher_tails(1, 2**40, 9, 2**52)[0] == approx(stats.binom.sf(0, 10, 2**40 / (2**40 + 2**52)))
    for size in (0.99e9, 1.01e9):
        wins = round(size + 1.96 * (2 * size) ** 0.5)
        assert binomial_tails(wins, size)[0] == approx(stats.binom.sf(wins - 1, wins + size, 0.5), rel=1e-4)
    for a, b in ((3.0, 2.9e7), (3.0, 3.1e7), (0.99e9, 3e9), (1.01e9, 3e9)):
        quantile = beta_quantile(np.array([a]), np.array([b]), 0.025)
        assert stats.beta.cdf(quantile, a, b) == approx(0.025, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("matrix", "test"),
    [
        ([[4, 2, 1], [2, 3, 2], [1, 1, 3]], "permutation"),
        ([[0, 4, 3], [4, 1, 3], [3, 4, 0]], "permutation"),
        ([[3, 1, 0, 2], [1, 2, 0, 2], [1, 0, 0, 1], [0, 0, 0, 0]], "permutation"),
        ([[900, 3, 2], [60, 1, 0], [12, 0, 1]], "permutation"),  # nearly constant answers
        ([[1_700, 1_150, 150], [1_200, 700, 100], [0, 0, 1]], "permutation"),  # one lucky case
        ([[115, 95, 90], [95, 108, 97], [90, 100, 110]], "moments"),
    ],
)
def test_skill_with_more_classes_agrees_with_scipys_random_tables(matrix, test):
    matrix = np.array(matrix)
    weights = np.divide(1, matrix.sum(1), out=np.zeros(len(matrix)), where=matrix.any(1))
    tables = stats.random_table(matrix.sum(1), matrix.sum(0), seed=0).rvs(40_000, method="boyett")
    sums, observed = tables.diagonal(axis1=1, axis2=2) @ weights, matrix.diagonal() @ weights
    above, below = np.mean(sums >= observed - 1e-9), np.mean(sums <= observed + 1e-9)
    verdict = evaluated(matrix).verdict
    assert verdict.test == test
    assert verdict.p_skill == approx(above, abs=0.004, rel=0.2)
    assert verdict.skill == ("shown" if above < 0.025 else "inverted" if below < 0.025 else "not_shown")


def test_one_stray_case_does_not_hide_the_skill_on_the_rest():
    assert (
        evaluated([[6 * 10**5, 4 * 10**5, 1], [4 * 10**5, 6 * 10**5, 0], [1, 0, 0]]).verdict.skill == "shown"
    )


def test_shifted_labels_among_many_classes_are_inverted():
    assert evaluated(np.roll(np.eye(6), 1, axis=1) * 20).verdict.skill == "inverted"


@pytest.mark.filterwarnings("error")
def test_binomial_tails_agree_with_scipy_at_any_size_and_rate():
    random = np.random.default_rng(0)
    for _ in range(400):
        cases, rate = int(10 ** random.uniform(0, 9)), random.choice([0, 1e-310, 1e-7, 0.04, 0.5, 0.999, 1])
        mean, spread = cases * rate, (cases * rate * (1 - rate)) ** 0.5
        wins = int(np.clip(mean + random.normal(0, 8) * (spread + 1), 0, cases))
        expected = stats.binom.sf(wins - 1, cases, rate), stats.binom.cdf(wins, cases, rate)
        assert binomial_tails(wins, cases - wins, rate) == approx(expected, rel=1e-7, abs=1e-250)
