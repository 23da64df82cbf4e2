import argparse
import base64
import inspect
import json.decoder
import random
import typing
from dataclasses import replace
from statistics import median

import bpe_openai
import pytest
from support.oracle import added_file

from diffchunk import Settings, estimate_tokens
from diffchunk.diff.tokens import weigh

PROSE = [
    "这个函数读取配置文件，并在找不到文件时返回默认值。请在合并之前检查所有的测试是否通过。\n",
    "この関数は設定ファイルを読み込み、見つからない場合は既定値を返します。マージの前にテストを確認してください。\n",
    "이 함수는 설정 파일을 읽고, 파일이 없으면 기본값을 반환합니다. 병합하기 전에 테스트를 확인하세요.\n",
]


def samples():
    rng = random.Random(0)
    for module in (argparse, typing, json.decoder, inspect):
        lines = inspect.getsource(module).splitlines(keepends=True)
        for _ in range(10):
            start = rng.randrange(len(lines) - 150)
            yield "".join("+" + line for line in lines[start : start + 150])
    yield from (text * 20 for text in PROSE)
    digests = (base64.b64encode(rng.randbytes(64)).decode() for _ in range(40))
    yield "".join(
        f'+    "node_modules/pkg": {{\n+      "version": "1.2.3",\n+      "integrity": "sha512-{d}"\n' for d in digests
    )
    yield "".join(f'+checksum = "{rng.randbytes(32).hex()}"\n' for _ in range(40))


def test_estimate_is_near_o200k():
    encoder = bpe_openai.get_encoding("o200k_base")
    errors = [estimate_tokens(text) / len(encoder.encode(text)) - 1 for text in samples()]
    assert median(map(abs, errors)) < 0.08
    assert min(errors) > -0.25


LATIN_PROSE = {
    "Catalan": "No s'ha pogut desar l'esborrany perquè la sessió ha caducat. Torneu a iniciar-la i reviseu els "
    "permisos del prestatge abans de suprimir-ne els capítols. Els usuaris rebran un enllaç per correu electrònic.",
    "Estonian": "Mustandit ei saanud salvestada, sest seanss on aegunud. Logi uuesti sisse ja kontrolli riiuli "
    "õigusi enne peatükkide kustutamist. Kasutajad saavad kinnituslingi oma postkasti.",
    "Uzbek": "Qoralamani saqlab bo'lmadi, chunki seans muddati tugagan. Qaytadan tizimga kiring va boblarni "
    "o'chirishdan oldin javon ruxsatlarini tekshiring. Foydalanuvchilar havolani pochta orqali olishadi.",
}


@pytest.mark.parametrize("language", LATIN_PROSE)
def test_prose_in_other_languages_is_not_taken_for_english(language):
    """A few sentences stray further than a whole reply does. At the price of English, these come to 0.6 or 0.7."""
    text = LATIN_PROSE[language]
    assert estimate_tokens(text) >= 0.8 * len(bpe_openai.get_encoding("o200k_base").encode(text))


def test_a_text_weighs_no_more_than_its_lines():
    """Chunks are packed by the sum of their hunks."""
    for text in samples():
        assert weigh(text.encode()) <= sum(map(weigh, text.encode().splitlines(keepends=True)))


DENSE = {
    "digits": lambda rng: " ".join(rng.choices("0123456789", k=40)),
    "hex": lambda rng: rng.randbytes(24).hex(" "),
    "base64": lambda rng: base64.b64encode(rng.randbytes(57)).decode(),
    "dna": lambda rng: "".join(rng.choices("ACGT", k=70)),
    "cherokee": lambda rng: "".join(chr(rng.randrange(0x13A0, 0x13F5)) for _ in range(30)),
    "rare han": lambda rng: "".join(chr(rng.randrange(0x20000, 0x2A000)) for _ in range(30)),
    "short lines": lambda rng: "",
}


@pytest.mark.parametrize("kind", DENSE)
def test_dense_text_fits_in_real_tokens(tools, saved, kind):
    rng = random.Random(2)
    source = saved(added_file("data.txt", [DENSE[kind](rng) for _ in range(5000)]))
    settings = Settings(max_chunk_lines=9000, skip_trivial=False)
    reply = replace(tools, settings=settings).get_chunk(source, 1)
    assert len(bpe_openai.get_encoding("o200k_base").encode(reply)) <= 8000 * 1.25
    assert 20 < reply.count("\n") < 2000
