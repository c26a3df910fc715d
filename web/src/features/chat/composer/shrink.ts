/** Providers refuse larger pictures, or scale them down themselves after charging for the upload. */
const MAX_BYTES = 3_500_000;
const MAX_SIDE = 2000;
const QUALITIES = [0.85, 0.7, 0.5, 0.3];
/** The rest are converted, where the browser can read them. */
const UNDERSTOOD = /^image\/(png|jpeg|webp)$/;
const PHOTO = /^image\/(png|jpeg|webp|heic|heif|avif|bmp)$/;

/** A picture at a size that models take. Any other file, and one that cannot be read, is returned as it is. */
export async function shrink(file: File): Promise<File> {
  const bitmap = PHOTO.test(file.type) && (await createImageBitmap(file).catch(() => undefined));
  if (!bitmap) return file;
  try {
    const scale = Math.min(1, MAX_SIDE / Math.max(bitmap.width, bitmap.height));
    if (scale === 1 && file.size < MAX_BYTES && UNDERSTOOD.test(file.type)) return file;

    const canvas = document.createElement("canvas");
    canvas.width = Math.max(1, Math.round(bitmap.width * scale));
    canvas.height = Math.max(1, Math.round(bitmap.height * scale));
    const context = canvas.getContext("2d");
    if (!context) return file;
    const encode = (type: string, quality?: number) =>
      new Promise<Blob | null>((resolve) => canvas.toBlob(resolve, type, quality));
    context.imageSmoothingQuality = "high";
    context.drawImage(bitmap, 0, 0, canvas.width, canvas.height);

    // A screenshot's text stays sharp as PNG.
    const png = file.type === "image/png" && (await encode("image/png"));
    if (png && png.size < MAX_BYTES) return new File([png], file.name, { type: png.type });
    // JPEG would turn what is transparent black.
    context.globalCompositeOperation = "destination-over";
    context.fillStyle = "white";
    context.fillRect(0, 0, canvas.width, canvas.height);
    const name = `${file.name.replace(/\.\w+$/, "")}.jpg`;
    for (const quality of QUALITIES) {
      const jpeg = await encode("image/jpeg", quality);
      if (jpeg && jpeg.size < MAX_BYTES) return new File([jpeg], name, { type: jpeg.type });
    }
    return file;
  } finally {
    bitmap.close();
  }
}
