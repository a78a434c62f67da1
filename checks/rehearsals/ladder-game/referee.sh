#!/bin/sh
# Draws the winner by the seed. A weight that is ten times another is 400 Elo stronger.
# It is in the shell because the rehearsal starts it many thousands of times.
set -eu

read -r opening
seed=${opening#*\"seed\":\"}
seed=000000000${seed%%\"*}
# The last nine digits, behind a 1 so that they are not read as octal.
ticket=$((1${seed#"${seed%?????????}"} - 1000000000))

echo '{"send":{"0":["weight"],"1":["weight"]},"ask":{"0":{},"1":{}}}'
read -r replies
first=${replies#*\"0\":*\[\"}
first=${first%%\"*}
second=${replies#*\"1\":*\[\"}
second=${second%%\"*}

first_wins=$((ticket % (first + second) < first))
echo "{\"end\":{\"scores\":[$first_wins,$((1 - first_wins))],\"reason\":\"drawn-by-lot\"}}"
