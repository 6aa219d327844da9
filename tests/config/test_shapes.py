"""Whatever shape a value has, the answer is a config or a message that names its key."""

import copy

import pytest
import yaml

from reportgen.config import load_config
from reportgen.config.root import Config
from reportgen.errors import ConfigError

SHAPES = [
    *(None, "", "x", "-1", "\0", [], {}, ["a"], [None], [["a"]], [[["a"]]], [{"a": "b"}], ["a", {"a": None}]),
    *({"a": "b"}, {"a": None}, {"a": ["b"]}, {"a": {"b": {"c": "d"}}}, {"position": ["1"]}, {"": ""}),
]
SCHEMA = Config.model_json_schema()
ANSWERS = {"predicted": {"column": "p", "values": {"1": "a"}}, "probability": {"column": "s"}}
SOUND = {
    "classes": {"a": ["x"], "b": []},
    "positive": "a",
    "model": {},
    "datasets": {
        "d": {
            "path": "d.csv",
            "join": {"path": "t.csv", "key": [{"column": "id"}]},
            "actual": "y",
            "slices": [[{"column": "age", "edges": ["40"]}]],
            "missing_values": ["NA"],
            "challengers": {"old": {"probabilities": {"a": "pa", "b": "pb"}}},
            "date": "t",
            "window": {"from": "2026-01-01", "to": "2026-01-31"},
            **ANSWERS,
        },
        "e": {"counts": {"a": {"a": "1"}}},
    },
    "costs": {"fn": "1", "fp": "1"},
    "requirements": [{"metric": "recall", "min": "0.5"}],
    "signoff": [{"role": "Owner"}],
    "signature": {"pkcs12": "key.p12"},
    "document": {"font": {"regular": "a.ttf"}, "sections": []},
    "email": {
        "from": "a@example.org",
        "to": ["b@example.org"],
        "smtp": {
            "host": "localhost",
            "microsoft": {"tenant": "t", "client_id": "c", "client_secret_env": "S"},
        },
    },
}
SECTIONS = [
    set(section["properties"]) for section in (SCHEMA, *SCHEMA["$defs"].values()) if "properties" in section
]


def places(node, path=()):
    """Every value of the sound config, and every key that could stand beside one."""
    if isinstance(node, dict):
        fitting = [keys for keys in SECTIONS if keys >= set(node)]
        yield from ((*path, key) for key in sorted(set().union(*fitting) - set(node)))
    children = node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ()
    for key, child in children:
        yield (*path, key)
        yield from places(child, (*path, key))


def changed(path, value):
    config = node = copy.deepcopy(SOUND)
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    return config


def test_the_sound_config_is_sound():
    assert list(load_config(SOUND).datasets) == ["d", "e"]


@pytest.mark.slow
@pytest.mark.parametrize("shape", SHAPES, ids=repr)
def test_no_shape_of_any_key_is_a_crash(shape):
    faults = {}
    for path in places(SOUND):
        try:
            load_config(changed(path, shape))
        except ConfigError as error:
            if " 0 problem" in str(error) or "Input should" in str(error):
                faults[path] = str(error)
        except Exception as error:
            faults[path] = repr(error)
    assert faults == {}


@pytest.mark.parametrize("key", ["where", "path", "query", "sheet", "date_format"])
@pytest.mark.parametrize("shape", [["a"], {"a": "b"}])
def test_the_message_names_the_key_and_its_line(tmp_path, key, shape):
    (file := tmp_path / "c.yaml").write_text(yaml.safe_dump(changed(("datasets", "d", key), shape)))
    with pytest.raises(ConfigError, match=rf"c.yaml:\d+: datasets.d.{key}: should be text"):
        load_config(file)


def test_a_no_break_space_is_named(tmp_path):
    (file := tmp_path / "c.yaml").write_text("title:\u00a0Mine\nclasses: [a, b]\n", encoding="utf-8")
    with pytest.raises(ConfigError, match="no-break space"):
        load_config(file)
