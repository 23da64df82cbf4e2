import argparse
import base64
import inspect
import json.decoder
import random
import typing
from statistics import median

import bpe_openai

from diffchunk import estimate_tokens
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


def test_weights_add_up():
    data = random.Random(1).randbytes(50_000) + b"\xf0" * 9000
    assert weigh(data) == sum(weigh(bytes([byte])) for byte in data)
