# Fails if a target's header is included outside its own folder, its API and its back end. The input
# has pairs of a folder and one that it includes.
BEGIN {
    allowed["vortex"] = " api/vortex compiler/backend "
    allowed["v3d"] = " api/drm/v3d "
    allowed["vc4"] = " api/mailbox "
    allowed["qpu"] = " target/v3d target/v3d/isa target/vc4 target/vc4/syntax "
    allowed["rogue"] = " api/drm/powervr "
    allowed["generic"] = " target/rogue/core target/rogue/image target/rogue/debug "
}

split($2, included, "/") > 1 && included[1] == "target" {
    name = included[2]
    if (index($1 "/", "target/" name "/") != 1 && !index(allowed[name], " " $1 " ")) {
        print "src/" $1 " includes from src/" $2 "; use target/target.h"
        failed = 1
    }
}

END { exit failed }
