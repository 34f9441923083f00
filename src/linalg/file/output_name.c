// Any extension that is not a known format's is written as text, so that x.out, x.dat and x.1 work.
#include "base/path.h"
#include "linalg/file/write.h"

static const char unsupported_extensions[] =
    // compressed files and archives
    ".7z .br .bz2 .gz .lz .lz4 .lzma .rar .tar .tgz .xz .z .zip .zst "
    // arrays and tables
    ".arrow .avro .bin .db .dta .feather .fits .h5 .hb .hdf .hdf5 .jld .jld2 .mat .nc .npz .orc .parquet "
    ".petsc .pickle .pkl .pt .pth .raw .rb .rda .rdata .rds .rsa .rua .safetensors .sav .sqlite .vtk .vtu "
    ".zarr "
    // documents and structured text
    ".doc .docx .htm .html .ipynb .json .jsonl .numbers .ods .odt .pdf .ppt .pptx .ps .rtf .tex .toml .xls "
    ".xlsb .xlsm .xlsx .xml .yaml .yml "
    // images
    ".apng .avif .bmp .eps .exr .gif .hdr .heic .ico .jp2 .jpeg .jpg .jxl .pam .pbm .pfm .pgm .png .pnm .ppm "
    ".psd .svg .tga .tif .tiff .webp "
    // audio and video
    ".aac .aif .aifc .aiff .au .avi .caf .flac .m4a .mid .midi .mkv .mov .mp3 .mp4 .oga .ogg .opus .rf64 "
    ".sf2 "
    ".sfz .w64 .wav .webm .wma ";

bool matrix_check_output_name(const char *path, Error *error) {
  const char *extension = get_extension(path);
  const char *match = *extension ? unsupported_extensions : nullptr;
  for (; match && (match = strcasestr(match, extension)); match++)
    if (match[strlen(extension)] == ' ')
      return FAIL_USAGE(error, "%s: cannot write a matrix as %s; use .txt, .csv, .tsv, .mtx or .npy", path,
                        extension);
  return true;
}
