"""The code's layout is the one that ARCHITECTURE.md describes."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
from support import ROOT

LIBRARY = ROOT / "crates/chronosage/src"
ARCHITECTURE = (ROOT / "ARCHITECTURE.md").read_text(encoding="utf-8")


def leaves(tree):
    """The paths of a `use` statement."""
    while found := re.search(r"((?:\w+::)+)\{([^{}]*)\}", tree):
        paths = ",".join(found[1] + leaf for leaf in found[2].split(",") if leaf)
        tree = tree[: found.start()] + paths + tree[found.end() :]
    return [tuple(part for part in leaf.split("::") if part != "self") for leaf in tree.split(",") if leaf]


def rust_imports(folder):
    """For each file, the files that define what it names, through any re-exports."""
    files = {}
    for path in folder.rglob("*.rs"):
        module = tuple(part for part in path.relative_to(folder).with_suffix("").parts if part not in ("mod", "lib"))
        if module[-1:] not in [("tests",), ("testing",), ("reference",), ("main",)]:
            code = re.sub(r"//.*", "", path.read_text(encoding="utf-8"))
            files[module] = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{|#\[pymodule\]", code)[0]

    def paths(module, pattern):
        for tree in re.findall(pattern, files[module]):
            tree = re.sub(r"\s+as\s+\w+|\s", "", tree)
            starts = {"crate": (), "super": module[:-1], "self": module}
            start, _, rest = tree.partition("::")
            yield from (starts[start] + leaf for leaf in leaves(rest))

    def home(path):
        module = next(path[:end] for end in range(len(path), -1, -1) if path[:end] in files)
        exported = paths(module, r"pub(?:\(crate\))? use ((?:crate|self)::[^;]*);")
        return next((home(target) for target in exported if target[-1:] == path[len(module) :][:1]), module)

    named = r"(?<!pub )(?<!\) )use ((?:crate|super|self)::[^;]*);", r"(?<!use )(?<!\$)\b((?:crate|super)(?:::\w+)+)"
    return {module: {home(path) for pattern in named for path in paths(module, pattern)} - {module} for module in files}


def python_imports(folder):
    def imported(path):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.level:
                names = [node.module] if node.module else [alias.name for alias in node.names]
                yield from (path.parents[node.level - 1] / f"{name}.py" for name in names)

    return {path: set(imported(path)) for path in folder.rglob("*.py")}


@pytest.mark.parametrize(
    ("imports", "folder"),
    [(rust_imports, LIBRARY), (rust_imports, ROOT / "crates/chronosage-python/src"), (python_imports, ROOT / "python")],
)
def test_no_files_import_each_other_however_indirectly(imports, folder):
    graph = imports(folder)
    assert sum(map(len, graph.values())) > len(graph)
    TopologicalSorter(graph).prepare()


def test_data_flows_down_the_list_of_folders():
    listed = re.findall(r"^\| `(\w+)/` \|", ARCHITECTURE.split("## The other parts")[0], re.MULTILINE)
    assert sorted(listed) == sorted(path.name for path in LIBRARY.iterdir() if path.is_dir())
    for module, used in rust_imports(LIBRARY).items():
        if module and module[0] in listed:
            later = listed[listed.index(module[0]) + 1 :]
            assert not [other for other in used if other and other[0] in later], module


def test_every_file_that_it_names_is_there():
    for name in re.findall(r"`([\w/-]+\.(?:rs|pyi?))`", ARCHITECTURE):
        assert (LIBRARY / name).exists() or (ROOT / name).exists(), name
