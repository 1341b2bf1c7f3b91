export class EncryptionView {
  /** The id of the key with which this replica encrypts. An id is derived from its key, and does not reveal it. */
  key_id!: string | null;
  /** The number of stored values that each key has encrypted, by the key's id. */
  values!: Record<string, number>;
  /** True if no stored value needs any other key. */
  is_rotated!: boolean;
}
