#!/bin/sh
# Writes a line to stderr for each toolchain that works: its name, and what it says of its version.
exec >&2 </dev/null

ask() {
    said=$(timeout 10 "$@" 2>&1) && echo "$1 $(echo "$said" | head -n 4 | tr '\n' ' ')"
}

for program in gcc g++ clang clang++ make cmake python3 python pypy3 java javac mvn node deno bun \
    dotnet mono rustc cargo ghc swift ruby perl php julia Rscript nim sbcl racket ldc2; do
    command -v "$program" >/dev/null && ask "$program" --version
done
ask go version
ask zig version
ask kotlinc -version
ask ocaml -version
ask fpc -iV
ask lua -v

timeout 10 python3 -c '
import importlib.metadata, sys
for library in sys.argv[1:]:
    try:
        print(library, importlib.metadata.version(library))
    except ImportError:
        pass
' numpy scipy numba pandas scikit-learn torch tensorflow jax onnxruntime 2>/dev/null
exit 0
