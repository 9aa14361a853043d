from pico_allen.experiments.tables import Table

TABLE = Table("95% of F1", ["name", "span_f1"], [["a|b\n<i>_x_", "1.0 ± 0.5"], [r"[\x{&}]", "2"]])


def test_markdown_keeps_cells_as_text():
    assert [line.replace(" ", "") for line in TABLE.markdown().splitlines()[4:]] == [
        r"|a\|b\<i>\_x\_|1.0±0.5|",
        r"|\[\\x{\&}\]|2|",
    ]
    assert "span_f1" in TABLE.markdown()


def test_latex_keeps_cells_as_text():
    lines = TABLE.latex().splitlines()
    assert r"\caption{95\% of F1}" in lines
    assert r"a\textbar{}b \textless{}i\textgreater{}\_x\_ & 1.0 $\pm$ 0.5 \\" in lines
    assert r"{[}\textbackslash{}x\{\&\}{]} & 2 \\" in lines
