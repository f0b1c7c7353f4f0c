# Reads crossings.xdc or crossings.sdc in an interpreter that has only the commands of that format, and
# prints each path between two clocks that it leaves unbounded.
# The file `paths` has a line for each: the clock and the register that it leaves, and its end.
lassign $argv format file top
set channel [open paths]
set paths [read $channel]
set registers [lsort -unique [lmap {clock from to} $paths {list $from $to}]]
set registers [lsort -unique [concat {*}$registers]]
set bounds {}

proc xilinx {name} { return "[string map {. /} $name]_reg\[0\]" }
proc intel {name} { return "fabric|[string map {. |} $name]\[0\]" }

# Whether a cell passes a filter whose terms are joined by only `&&` or only `||`.
proc passes {cell filter} {
    set patterns [lmap {_ pattern} [regexp -all -inline {NAME =~ (\S+)} $filter] {set pattern}]
    return [expr {[llength [lmap it $patterns {if {![string match $it $cell]} continue}]] > 0}]
}
proc filter {cells filter} { lmap cell $cells {if {[passes $cell $filter]} {set cell} continue} }
proc get_cells {hierarchical option filter} { filter [lmap it $::registers {xilinx $it}] $filter }
proc get_ports {names} { return $names }
proc get_clocks {option ports} { return $ports }
proc get_property {option name clocks} { return 5 }
proc get_keepers {args} {
    set filter [lmap pattern [lindex $args end] {list NAME =~ $pattern}]
    filter [lmap it $::registers {intel $it}] [join $filter " || "]
}
proc set_false_path {args} {}
proc bound {delay words} {
    set ends [lmap key {-from -to} {lindex $words [lsearch -exact $words $key]+1}]
    if {$delay <= 10} { lappend ::bounds {*}$ends }
}
proc set_max_delay {args} { bound [lindex $args end] $args }
proc set_net_delay {option delay args} { bound $delay $args }

set commands {
    xdc {filter get_cells get_ports get_clocks get_property set_max_delay}
    sdc {get_keepers set_false_path set_max_delay set_net_delay}
}
set reader [interp create -safe]
foreach command [$reader eval {info commands}] {
    if {$command ni {set list expr}} { interp hide $reader $command }
}
foreach command [dict get $commands $format] { interp alias $reader $command {} $command }
if {$format eq "sdc"} { $reader eval [list set ${top}_period 5] }
$reader eval [read [open $file]]

foreach {clock from to} $paths {
    set ends [expr {$format eq "xdc" ? [list $clock [xilinx $to]] : [list [intel $from] [intel $to]]}]
    lassign $ends start end
    set is_bounded 0
    foreach {starts stops} $bounds { if {$start in $starts && $end in $stops} { set is_bounded 1 } }
    if {!$is_bounded} { puts "$from to $to" }
}
