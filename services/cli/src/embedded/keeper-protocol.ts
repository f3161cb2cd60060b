/** In the server's folder, which only its owner can enter. A connection to it keeps the server up. */
export const KEEPER_SOCKET = 'keeper.sock';

/** The keeper's one line on its standard output, once the server answers. */
export const READY = 'ready';
