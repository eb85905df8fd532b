# The builtins whose gojq versions would build or walk an object themselves, and
# those that gojq lacks. A definition can use only those above it. _lx_NAME is
# written in Go; one that is also a builtin is listed in natives.go. A program's
# _NAME is __NAME here. Where jq's manual defines a builtin, as it does map, that is the definition.

def _lx_descend: ., (_lx_children | _lx_descend);
def _lx_update($edit; target; f): (path(target) as $p | _lx_write($edit; $p; [first(_lx_read($edit; $p) | f)]) | empty), _lx_edited($edit);
def _lx_accumulate(edit; $more): if type == "object" and ($more | type) == "object" then _lx_absorb(edit; $more) else . + $more end;
def _lx_if_boxed: select(.);
def _lx_last(f): last(f);
def _lx_location: {file: "<top-level>", line: 1};

def env: $ENV;
def recurse: _lx_descend;
def map(f): [.[] | f];
def map_values(f): .[] |= f;
def add(f): [f] | add;
def any(f): isempty(.[] | select(f)) | not;
def any: any(.);
def all(f): isempty(.[] | select(f | not));
def all: all(.);
def del(f): [path(f)] as $unwanted | delpaths($unwanted);
def paths: path(_lx_children | ..);
def paths(f): path(_lx_children | .. | select(f));
def leaf_paths: paths(scalars);
def recurse_down: ..;
def scalars_or_empty: if _lx_is_container and length > 0 then empty else . end;
def pick(f): [path(f) as $at | [$at, getpath($at)]] | reduce .[] as [$at, $value] (null; setpath($at; $value));
def inside($whole): . as $part | $whole | contains($part);
def with_entries(f): to_entries | map(f) | from_entries;
def walk(f): def visit: if _lx_is_container | not then . elif type == "array" then map(visit) else map_values(visit) end | f; visit;
def _lx_gojq_reverse: reverse;
def reverse: if type == "string" then explode | _lx_gojq_reverse | implode elif length == 0 then [] else _lx_gojq_reverse end;
def _lx_gojq_indices($part): indices($part);
def indices($part): if type == "string" and ($part | type) == "string" then _lx_offsets($part) else _lx_gojq_indices($part) end;
def index($part): indices($part) | first;
def rindex($part): indices($part) | last;
def __nwise($n): range(0; [length, 1] | max; $n) as $from | .[$from:$from + $n];
def ascii: [.] | implode;
def toarray: arrays // [.];
def ltrimstr($s): if type == "string" and ($s | type) == "string" and startswith($s) then .[($s | length):] end;
def rtrimstr($s): if type == "string" and ($s | type) == "string" and $s != "" and endswith($s) then .[:-($s | length)] end;
def debug(message): [message | debug] as $printed | .;
def halt_error: halt_error(5);
def INDEX(rows; key): [rows | {key: (key | tostring), value: .}] | from_entries;
def INDEX(key): INDEX(.[]; key);
def format($name):
  if $name == "text" then @text elif $name == "json" then @json
  elif $name == "csv" or $name == "tsv" or $name == "sh" then _lx_row($name)
  elif $name == "base64" then @base64 else tostring | _lx_escape($name) end;

def tostream:
  def events($at):
    if (type == "object" or type == "array") and length > 0
    then keys_unsorted as $keys | ($keys[] as $key | .[$key] | events($at + [$key])), [$at + $keys[-1:]]
    else [$at, .] end;
  events([]);
def fromstream(events):
  _lx_edit as $edit | foreach events as $event ([null, true];
    (if .[1] then null else .[0] end) as $value
    | if ($event | length) == 2 then [($value | _lx_set(_lx_resume($edit); $event[0]; $event[1])), $event[0] == []]
      else [$value, ($event[0] | length) == 1] end;
    select(.[1])[0]);

def _lx_unpack($re): if ($re | type) == "array" then $re else [$re] end;
def _lx_named: [.captures[] | select(.name) | {key: .name, value: .string}] | from_entries;
def match($re; $flags): _lx_matches($re; $flags)[];
def match($re): _lx_unpack($re) as [$pattern, $flags] | match($pattern; $flags);
def test($re): if ($re | type) == "array" then test($re[0]; $re[1]) else test($re; null) end;
def capture($re; $flags): match($re; $flags) | _lx_named;
def capture($re): match($re) | _lx_named;
def scan($re; $flags): match($re; $flags + "g") | if .captures == [] then .string else .captures | map(.string) end;
def scan($re): scan($re; null);
def split($re; $flags): _lx_between($re; "g" + $flags);
def splits($re; $flags): split($re; $flags)[];
def splits($re): splits($re; null);
def sub($re; replacement; $flags):
  _lx_between($re; $flags) as $kept
  | [match($re; $flags) | [_lx_named | replacement]] as $new
  | if $new == [] then . else
      range([$new[] | length] | max) as $n | [$kept[0], (range($new | length) as $i | "" + $new[$i][$n], $kept[$i + 1])] | add
    end;
def sub($re; replacement): sub($re; replacement; null);
def gsub($re; replacement; $flags): sub($re; replacement; $flags + "g");
def gsub($re; replacement): sub($re; replacement; "g");

def localtime: . + _lx_zone[0] | gmtime;
def strflocaltime($layout):
  (if type == "number" then . else mktime - (mktime | _lx_zone[0]) end) as $time
  | ($time | _lx_zone) as [$offset, $name, $digits]
  | $time + $offset | strftime($layout | gsub("%(?<c>.)"; {Z: $name, z: $digits, s: "\($time | floor)"}[.c] // "%" + .c));
