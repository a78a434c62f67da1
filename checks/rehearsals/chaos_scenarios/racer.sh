# A Pentago bot that wastes DETOURS moves, and then fills five cells of a row of its own. Two racers
# never get in each other's way, so the one with fewer detours wins from either seat.
#
# Usage: sh racer.sh LABEL DETOURS [FLAW]
# With the flaw `babbles` it fails its trial. With `quits` it passes, and then leaves every match.
label=$1 detours=$2 flaw=$3
echo "$label" >&2

# The seed is 0 in a trial. The pauses let blows hit trials and matches in progress.
if [ "$MATCHLINE_SEED" = 0 ]; then
    pause=0.02
else
    pause=0.3
    [ "$flaw" = quits ] && exit
fi

read -r _width && read -r _height && read -r seat
while read -r _turn && read -r _bank; do
    empty=" "
    for y in 0 1 2 3 4 5; do
        read -r row
        for x in 0 1 2 3 4 5; do
            case $row in -*) empty="$empty$x$y " ;; esac
            row=${row#?}
        done
    done
    if [ "$detours" -gt 0 ]; then
        detours=$((detours - 1))
        wanted="03 13 23 04 14 24 05 15 25"
    else
        wanted="0$seat 1$seat 2$seat 3$seat 4$seat"
    fi
    for cell in $wanted $empty; do
        case $empty in *" $cell "*) break ;; esac
    done
    sleep $pause
    [ "$flaw" = babbles ] && echo babble
    # Racers leave the bottom right quadrant empty, so turning it changes nothing.
    echo "${cell%?} ${cell#?} 3 0"
done
