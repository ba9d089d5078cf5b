#!/usr/bin/env python3
"""Stands in for `aws` and `kubectl`, which act on the fake's world, and for `jq`, through jq's own library.

It stands in for `sleep` too, and returns at once.
"""

import json
import os
import sys
from http.client import HTTPConnection

name, *words = [os.path.basename(sys.argv[0]), *sys.argv[1:]]
if name == "jq":
    import jq

    *flags, program = words
    text = sys.stdin.read()
    if flags == ["-Rs"]:
        text = json.dumps(text)
    for result in jq.compile(program).input_text(text, slurp=flags == ["-s"]):
        print(json.dumps(result))
elif name != "sleep":
    connection = HTTPConnection(os.environ["AWS_ENDPOINT_URL"].removeprefix("http://"))
    connection.request(
        "POST", "/command", json.dumps({"argv": [name, *words], "stdin": sys.stdin.read() if "-f" in words else ""})
    )
    answer = json.load(connection.getresponse())
    print(answer["output"], file=sys.stderr if answer["status"] else sys.stdout)
    sys.exit(answer["status"])
