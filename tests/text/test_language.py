import pytest

from pico_allen.text.language import looks_english


@pytest.mark.parametrize(
    "text",
    [
        "",
        "Pain fell.",
        "WE ENROLLED 40 ADULTS AND PAIN FELL IN THE TREATED GROUP.",
        "De novo TNF-α, IL-1β, IFN-γ and NF-κB levels rose in von Willebrand disease.",
        "Hôpital de la Côte and Universidad de los Lagos took part in the trial.",
        "Sjögren syndrome, Ménière disease, Behçet disease",
    ],
)
def test_english(text):
    assert looks_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "Se incluyeron 40 adultos con dolor de espalda y el dolor disminuyó en el grupo tratado.",
        "Nous avons inclus 40 adultes et la douleur a diminué dans le groupe traité.",
        "Wir haben 40 Erwachsene untersucht, und die Schmerzen nahmen in der Gruppe ab.",
        "Foram incluídos 40 adultos com dor e a dor diminuiu em todos os grupos.",
        "Abbiamo arruolato 40 adulti e il dolore è diminuito nel gruppo di studio.",
        "Bij 40 volwassenen werd de pijn met een vragenlijst gemeten.",
        "Çalışmaya 40 yetişkin alındı ve tedavi grubunda ağrı azaldı.",
        "Мы включили 40 взрослых, и боль уменьшилась.",
        "我们纳入了40名成年人，疼痛减轻。",
    ],
)
def test_other_languages(text):
    assert not looks_english(text)
