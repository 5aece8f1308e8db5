from sandbox.promises.__main__ import PROJECT
from sandbox.promises.mutants import MUTANTS


def test_every_promise_has_an_edit_that_still_applies_and_names_a_test():
    assert {mutant.promise for mutant in MUTANTS} == set(range(1, 10))
    for mutant in MUTANTS:
        source = (PROJECT / mutant.file).read_text(encoding="utf-8")
        assert mutant.applies_to(source), mutant.breach
        compile(mutant.applied_to(source), mutant.file, "exec")
        file, name = mutant.test.partition("[")[0].split("::")
        assert f"def {name}(" in (PROJECT / file).read_text(encoding="utf-8"), mutant.breach
