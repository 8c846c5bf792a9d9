/* Checksums of texts and files, in hexadecimal. */

#include <nettle/base16.h>
#include <nettle/hmac.h>
#include <nettle/sha2.h>
#include <string.h>

#include "support/files.h"
#include "support/text.h"
#include "support/units.h"

static const char *in_hexadecimal(struct arena *arena, const uint8_t digest[SHA256_DIGEST_SIZE])
{
    char *text = arena_alloc(arena, BASE16_ENCODE_LENGTH(SHA256_DIGEST_SIZE) + 1);
    base16_encode_update(text, SHA256_DIGEST_SIZE, digest);
    return text;
}

static const char *checksum_of(struct arena *arena, const char *bytes, size_t size, enum checksum_kind kind)
{
    if (kind == CHECKSUM_CASELESS)
        return arena_format(arena, "%016llx", (unsigned long long)text_hash(bytes, size));
    struct sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    sha256_init(&context);
    sha256_update(&context, size, (const uint8_t *)bytes);
    sha256_digest(&context, sizeof digest, digest);
    return in_hexadecimal(arena, digest);
}

const char *checksum_with_key(struct arena *arena, struct file_content key, const char *text)
{
    struct hmac_sha256_ctx context;
    uint8_t digest[SHA256_DIGEST_SIZE];
    hmac_sha256_set_key(&context, key.size, (const uint8_t *)key.bytes);
    hmac_sha256_update(&context, strlen(text), (const uint8_t *)text);
    hmac_sha256_digest(&context, sizeof digest, digest);
    return in_hexadecimal(arena, digest);
}

const char *checksum_of_text(struct arena *arena, const char *text, enum checksum_kind kind)
{
    return checksum_of(arena, text, strlen(text), kind);
}

bool checksum_of_file(struct arena *arena, const char *path, enum checksum_kind kind, const char **checksum,
                      struct error *error)
{
    struct arena own = {0};
    struct file_content content;
    bool was_read = file_read(&own, path, 2 * GIB, &content, error);
    if (was_read)
        *checksum = checksum_of(arena, content.bytes, content.size, kind);
    arena_free(&own);
    return was_read;
}
