# SymbiYosys gives `pdr` a flag, -l, that older builds of ABC lack and that no proof here needs.
exec "$FLITSMITH_ABC" "$1" "$(printf %s "$2" | sed 's/ -l//')"
