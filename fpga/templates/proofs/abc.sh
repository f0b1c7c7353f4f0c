# Merges equal registers before `pdr`, which makes it several times as fast. That also drops a flag of
# SymbiYosys, -l, that older builds of ABC lack and that no proof here needs.
exec "$FLITSMITH_ABC" "$1" "$(printf %s "$2" | sed 's/pdr -v[^;]*/scorr; dc2; pdr -v -nc/')"
