#!/bin/sh
# Stands in for ssh. A host is a home, linked as ~/hosts/NAME. As under sshd, the words of the command are joined
# and given to a shell, in that home, with a bare environment and after its rc file. Each connection is noted in ~/connections.
while :; do
    case $1 in
    --) shift && break ;;
    -o) shift 2 ;;
    -[Tatx]) shift ;;
    -*) echo "unknown option -- $1" >&2 && exit 255 ;;
    *) break ;;
    esac
done
host=$1
shift
echo "$$ $host $*" >>"$HOME/connections"
if ! cd -P "$HOME/hosts/$host" 2>/dev/null; then
    printf 'ssh: connect to host %s port 22: Connection refused\r\n' "$host" >&2
    exit 255
fi
exec env -i HOME="$PWD" PATH=/usr/bin:/bin TERM="$TERM" /bin/sh -c "[ ! -e .rc ] || . ./.rc; $*"
