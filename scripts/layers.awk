# Fails if a layer includes from one that it may not use. The first file has a line for each layer,
# from the bottom up, with those that it uses. The second has pairs of a folder and one it includes.
NR == FNR {
    reach = " " $1 " "
    for (i = 2; i <= NF; i++)
        if ($i in reach_of)
            reach = reach reach_of[$i]
    reach_of[$1] = reach
    next
}

# A folder that is no layer itself belongs to the one above it, if any.
function layer_of(folder) {
    gsub("/", "_", folder)
    while (!(folder in reach_of) && sub(/_[^_]*$/, "", folder))
        continue
    return folder
}

layer_of($1) in reach_of && !index(reach_of[layer_of($1)], " " layer_of($2) " ") {
    print "src/" $1 " includes from src/" $2 ", which src/CMakeLists.txt does not allow"
    failed = 1
}

END { exit failed }
