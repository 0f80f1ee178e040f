// The stages for renders with motion blur, spectra, light passes, nested solids, panes or subsurface scattering.
#include "renderer/cuda/entry_kernel.h"

namespace sundog {

template StageKernel compiled_kernel<KernelTable, KernelFile::Effects>(size_t);

}  // namespace sundog
