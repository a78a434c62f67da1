"""Tells each seat its opponent's name, and asks for a number. The reply `inf` crashes it."""

import json

first, second = json.loads(input())["players"]
step = {"send": {0: [second], 1: [first]}, "ask": {0: {}, 1: {}}, "frames": [{"text": "the deal"}]}
print(json.dumps(step), flush=True)
replies = json.loads(input())["replies"]
scores = [int(float(replies[seat]["lines"][0])) for seat in "01"]
print(json.dumps({"end": {"scores": scores, "reason": "higher"}}))
