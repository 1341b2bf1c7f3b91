export { Encryption, UnreadableError } from './encryption';
export { EncryptionModule } from './encryption.module';
export { openBox, sealBox } from './box';
