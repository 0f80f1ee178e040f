#!/usr/bin/env bash
# bench_load.sh SUNDOG [MILLIONS...]: CPU time and peak memory of `sundog info` on terrains of so many triangles.
# That reads a file and prepares its triangles, but builds no tree. Needs GNU time, Perl and 2 GB of scratch space.
set -euo pipefail
sundog=$1
sizes=("${@:2}")
((${#sizes[@]} > 0)) || sizes=(1 3 10)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# terrain FORM ROWS: a thousand quads a row. Rows differ only in y and their indices, so one is a template for all.
terrain() {
  perl - "$@" <<'PERL'
my ($form, $rows) = @ARGV;
my ($vertices, $triangles) = (1001 * ($rows + 1), 2000 * $rows);
my @corners = map { ($_, $_ + 1, $_ + 1002, $_, $_ + 1002, $_ + 1001) } 0 .. 999;
my $point = sub { sprintf "%.6f %s %.6f\n", $_[0] / 7, $_[1], sin $_[0] };
my $rows_of = sub { print $_[1] =~ s/Y/$_.250000/gr =~ s/Z/@{[$_ + 1]}.250000/gr for 0 .. $_[0] };
if ($form eq 'text.stl') {
  my @points = map { 'vertex ' . $point->($_ % 1001, $_ > 1000 ? 'Z' : 'Y') } @corners;
  print "solid\n";
  $rows_of->($rows - 1, sprintf "facet normal 0 0 1\nouter loop\n%s%s%sendloop\nendfacet\n" x 2000, @points);
  print "endsolid\n";
} elsif ($form eq 'binary.stl') {
  my $row = pack '(x12 f<9 x2)2000', map { ($_ % 1001 / 7, $_ > 1000 ? -2 : -1, sin($_ % 1001)) } @corners;
  my ($near, $far) = (pack('f<', -1), pack('f<', -2));
  print pack 'x80 V', $triangles;
  for (1 .. $rows) {
    my ($y, $z) = (pack('f<', $_), pack('f<', $_ + 1));
    print $row =~ s/\Q$near\E/$y/gr =~ s/\Q$far\E/$z/gr;
  }
} else {
  my ($is_obj, $is_binary) = ($form eq 'text.obj', $form eq 'binary.ply');
  print "ply\nformat ", $is_binary ? 'binary_little_endian' : 'ascii', " 1.0\nelement vertex $vertices\n",
    map({ "property float $_\n" } qw(x y z)),
    "element face $triangles\nproperty list uchar int vertex_indices\nend_header\n" unless $is_obj;
  if ($is_binary) {
    for my $y (0 .. $rows) { print pack 'f<*', map { ($_ / 7, $y, sin $_) } 0 .. 1000 }
  } else {
    $rows_of->($rows, join '', map { ($is_obj ? 'v ' : '') . $point->($_, 'Y') } 0 .. 1000);
  }
  my $format = $is_binary ? "\3%s" x 2000 : (($is_obj ? 'f' : '3') . " %d %d %d\n") x 2000;
  for my $row (0 .. $rows - 1) {
    my @indices = map { $_ + 1001 * $row + $is_obj } @corners;
    printf $format, $is_binary ? unpack '(a12)*', pack 'V*', @indices : @indices;
  }
}
PERL
}

echo '| File | Million triangles | MB | CPU s | Wall s | Peak MB |'
echo '|---|---|---|---|---|---|'
for form in text.obj text.ply binary.ply text.stl binary.stl; do
  for millions in "${sizes[@]}"; do
    file=$scratch/$form
    terrain "$form" $((millions * 500)) >"$file"
    /usr/bin/time -o "$scratch/time" -f '%U %S %e %M' "$sundog" info "$file" --json >"$scratch/facts"
    grep -Eq "\"triangles\": *${millions}000000," "$scratch/facts"
    awk -v row="$form | $millions | $(($(stat -c %s "$file") / 1000000))" \
      '{ printf "| %s | %.2f | %.2f | %d |\n", row, $1 + $2, $3, $4 * 1024 / 1e6 }' "$scratch/time"
    rm "$file"
  done
done
